import pytest

from affectlib.datasets.interviews.transcripts import Row, participant_turns


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Um", ["um"]),
        ("uh huh", [""]),
        ("um <laughter>", [""]),
        ("[laugher]um", [""]),
        ("<deep breath>", []),
        ("[syncing]", []),
        ("<clears throat", []),
        ("we met <scrubbed_entry> there", []),
        ("", []),
    ],
)
def test_only_a_word_alone_is_a_token_and_markup_alone_is_not_speech(text, words):
    turns = participant_turns([Row(1, 2, "Participant", text), Row(2, 3, "Ellie", text)])
    assert [turn.word for turn in turns] == words

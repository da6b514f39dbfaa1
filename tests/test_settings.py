import pytest

from affectlib.errors import DataError
from affectlib.settings import Settings, all_settings


@pytest.mark.parametrize("section", all_settings())
def test_every_setting_has_an_origin(section):
    origins = [origin for _, _, origin in Settings(section).describe()]
    assert origins
    assert all(origin.startswith(("Stated: ", "Chosen: ")) for origin in origins)


def test_a_change_is_used_credited_to_the_reader_and_kept_to_its_object():
    settings = Settings("emotion_2015")
    settings.oa_window = 2
    assert settings.oa_window == 2
    assert ("oa_window", "2", "Yours, in place of the paper's 4.84") in settings.describe()
    assert Settings("emotion_2015").oa_window == 4.84


def test_a_misspelt_name_is_refused_with_the_nearest():
    settings = Settings("emotion_2015")
    with pytest.raises(AttributeError, match="did you mean 'oa_window'"):
        settings.oa_windw = 2
    with pytest.raises(AttributeError, match="did you mean 'delay'"):
        _ = settings.delays
    with pytest.raises(KeyError, match="did you mean 'emodb'"):
        Settings("EmoDB")
    settings.delay["valance"] = 1
    with pytest.raises(KeyError, match="did you mean 'valence'"):
        _ = settings.delay


def test_a_setting_without_an_origin_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("affectlib.settings.MANIFESTS", tmp_path)
    (tmp_path / "settings.toml").write_text("[bad]\nsteps = { value = 30 }\n")
    with pytest.raises(DataError, match=r"bad\.steps"):
        Settings("bad")

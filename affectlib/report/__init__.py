"""What a chapter shows: tables beside the papers', figures, and numbers for its prose.

A chapter, in outline::

    run = report.start(**options)
    corpus = run.emotion_corpus(2015)
    settings = report.settings("emotion_2015")
    corpus, modalities = report.usable_modalities(corpus, settings.modalities)

    table = report.PaperTable(2015, 2, corpus.source, protocol="paper")
    table["SVR"] = {"arousal": arousal_score, "valence": valence_score}
    with table.attempt("RVM"):  # a MissingInputError here makes the row say "needs ..."
        table["RVM"] = ...
    table  # only a table that is shown reaches results.csv

    with report.attempt("gain", "winner"):  # the glue keys that need a fallback
        gain = table["RVM", "Arousal"] - table["SVR", "Arousal"]
        report.glue("gain", gain, "+.2f", interval=True)
        report.glue("winner", table.best("Arousal"))
        report.evidence("rvm-beats-svr", "arousal", gain, corpus.source)

    fig = report.plot_traces(recording.times, gold, {"RVM": prediction}, dimension="arousal")
    report.figure(fig, "rvm-trace", caption="...", alt="...", source=corpus.source)

``report.published(2015, 2)`` lists a table's rows and columns.
"""

import lazy_loader

# Names load on first use, from the list in __init__.pyi: reading records needs no matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

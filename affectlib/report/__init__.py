"""What a chapter shows: tables beside the papers', figures, and numbers for its prose.

A table also works in a plain script::

    table = report.Table("CCC on dev", corpus.source)
    table["Ridge"] = evaluate(ridge, corpus)
    table["RVM"] = evaluate(rvm, corpus)
    table["Gain"] = table["RVM"] - table["Ridge"]
    print(table)  # or table.to_frame(), or table.to_latex()
"""

import lazy_loader

# Names load on first use, from the list in __init__.pyi: reading records needs no matplotlib.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

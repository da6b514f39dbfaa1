"""What ``data_manifest/daic-woz.toml`` says, and the 2016 labelling rule that it holds."""

from collections.abc import Sequence

from affectlib.datasets.manifest import manifest

MANIFEST = manifest("daic-woz")
NAME = MANIFEST["name"]
_SPAN = MANIFEST["ids"]
IDS = [str(n) for n in range(_SPAN["first"], _SPAN["last"] + 1) if n not in _SPAN["unused"]]
REPAIRS = MANIFEST["repairs"]
FAULTS = MANIFEST["faults"]
SPLIT_FILES = MANIFEST["split_files"]
GENDER_CODES = MANIFEST["labels"]["gender_codes"]
ITEMS = MANIFEST["labels"]["items"]
RULE_2016 = MANIFEST["labels"]["rule_2016"]


def label_2016(items: Sequence[float]) -> bool:
    """Apply the guessed 2016 rule to the eight PHQ-8 item scores, in the order of ``ITEMS``."""
    marked = {
        name for name, value in zip(ITEMS, items, strict=True) if value >= RULE_2016["item_from"]
    }
    has_core_item = not marked.isdisjoint(RULE_2016["core_items"])
    return has_core_item and len(marked) >= RULE_2016["items_needed"]

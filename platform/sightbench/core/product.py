"""The same source is installed as the full package, or as `sightbench-client`, without `site`."""

from pathlib import Path

from sightbench.core.errors import Refusal

IS_WHOLE = (Path(__file__).parents[1] / "site" / "__init__.py").exists()
DISTRIBUTION = "sightbench" if IS_WHOLE else "sightbench-client"


def require_whole_product(what: str, advice: str = "") -> None:
    if not IS_WHOLE:
        raise Refusal(
            f"{what} needs the full package, and this is {DISTRIBUTION}. {advice}"
            f"{' Or run' if advice else 'Run'} `pip install .` in a clone of Sightbench, on Linux."
        )

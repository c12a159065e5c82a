import os
import sys
from pathlib import Path

from hypothesis import settings

FAKE = str(Path(__file__).with_name("fake"))
sys.path.append(FAKE)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (os.environ.get("PYTHONPATH"), FAKE)))

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

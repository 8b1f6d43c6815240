"""The built package, installed away from the checkout, runs the README's Python example and the command."""

import os
import re
import shutil
import subprocess
import sys

from tests.conftest import EXAMPLES, ROOT


def test_the_wheel_runs_the_main_job(tmp_path):
    def run(*command, **environment):
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    site = tmp_path / "site"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, ROOT)
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
    where = "import indexing, tkr_search; print(indexing.__file__, tkr_search.__file__)"
    printed = run(sys.executable, "-c", f"{example}\n{where}", PYTHONPATH=str(site))
    assert printed.count(str(site)) == 2
    assert "river tarrow" in printed and printed.count("Ilsa Brandwick") == 2
    assert "river tarrow" in run(
        sys.executable, site / "bin" / "tkr", "concepts", "osselbyflood", PYTHONPATH=str(site)
    )
    assert (site / "tkr_search" / "web" / "static" / "index.html").is_file()

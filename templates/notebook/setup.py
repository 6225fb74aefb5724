REPOSITORY = ""  # @param {type:"string"}

import html
import os
import shutil
import subprocess
from pathlib import Path

from IPython.display import HTML, display

TOP = globals().get("TOP", Path.cwd())  # this cell ends in another folder, and may be run again


def shell(*command):
    """Runs a command, shows its output as it comes, and returns its exit status."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace") as process:
        for line in process.stdout:
            print(line, end="")
    return process.returncode


def find_handout():
    folders = [TOP, TOP / "handout", *(TOP / "handout").glob("*")]
    return next((each for each in folders if (each / "run").is_file() and (each / "rubric").is_dir()), None)


def fetch_handout():
    if REPOSITORY:
        shell("env", "GIT_TERMINAL_PROMPT=0", "git", "clone", "--depth=1", "--", REPOSITORY, TOP / "handout")
    for upload in TOP.glob("*.zip"):
        if not find_handout():
            shutil.unpack_archive(upload, TOP / "handout")
    return find_handout()


def check(lab):
    """Checks a lab as it was last saved, and shows its report."""
    report = TOP / "report.html"
    report.unlink(missing_ok=True)
    shell("overlab", "check", lab, "--html", report)
    if report.exists():
        page = html.escape(report.read_text(encoding="utf-8"))
        display(HTML(f'<div><iframe title="Report" width="100%" height="700" srcdoc="{page}"></iframe></div>'))


def hand_in():
    """Writes the zip to hand in, which Colab then downloads."""
    packed = TOP / "notebook" / "handin.zip"
    packed.unlink(missing_ok=True)
    shell("overlab", "pack", "-o", packed)
    try:
        from google.colab import files
    except ImportError:
        return
    if packed.exists():
        files.download(str(packed))


handout = find_handout() or fetch_handout()
if not handout:
    raise RuntimeError("Give the course's repository as REPOSITORY or upload its zip, and run this cell again.")
if shell("bash", handout / "run", "build") != 0:
    raise RuntimeError("overlab could not be set up, and the text above says why.")
os.environ["PATH"] = f"{handout}/build/bin:{os.environ['PATH']}"
shell("overlab", "init", TOP / "notebook")
os.chdir(TOP / "notebook")

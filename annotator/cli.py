"""The `turnmark` command."""

import os
import sys

from annotator.datadir import write_privately

USAGE = """\
Usage: turnmark COMMAND [options]

  serve        run the web server and the workers
  import       read sessions into a project
  train        train models on a project's submitted codings
  propose      refresh the proposals of sessions that nobody has opened
  experiment   compare methods on a project's submitted codings
  agreement    report inter-rater agreement
  analyze      score the sessions, and compare groups of them
  export       write a project's sessions and codings
  backup       write everything to one file
  restore      read a backup into an empty installation
  reset-link   print a link that sets a forgotten password
  worker       run one worker by itself

`turnmark COMMAND --help` lists a command's options. Django's own commands work too."""


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["help"]):
        print(USAGE)
        return
    write_privately()
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    from django.core.management import execute_from_command_line

    execute_from_command_line(["turnmark", *sys.argv[1:]])

"""The process of a job: `python -m xrlcore.pipeline.execution.job_process FOLDER`."""

import os
import sys

from xrlcore.errors import InputError
from xrlcore.pipeline.execution.run_study import run_study

if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(5)  # the dashboard stays quick while every core trains
    try:
        run_study(sys.argv[1], sys.argv[1])
    except InputError as error:
        sys.exit(str(error))

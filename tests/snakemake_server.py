"""Import Snakemake once, and fork for each command that the standard input requests.

Most of a short command's time goes on imports. The project's own packages are imported
only after the fork, since tests edit copies of them.
"""

import gc
import importlib
import json
import os
import sys

import snakemake.cli

PRELOADED_MODULES = ("jsonschema", "pandas", "scipy.special", "snakemake.workflow")


def run_command(arguments, cwd, env, output_path):
    """Run Snakemake in this process, as if it had just started."""
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))
    sys.argv = [snakemake.cli.__file__, *arguments]
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    output_descriptor = os.open(output_path, os.O_WRONLY | os.O_APPEND)
    os.dup2(output_descriptor, sys.stdout.fileno())
    os.dup2(output_descriptor, sys.stderr.fileno())
    snakemake.cli.main()
    sys.exit()


def serve_requests():
    """Answer each line of JSON with the exit status of its command."""
    for module in PRELOADED_MODULES:
        importlib.import_module(module)
    snakemake.cli.get_argument_parser()  # This loads the plugins.
    gc.freeze()
    for line in sys.stdin:
        pid = os.fork()
        if pid == 0:
            run_command(**json.loads(line))
        _, wait_status = os.waitpid(pid, 0)
        print(os.waitstatus_to_exitcode(wait_status), flush=True)


if __name__ == "__main__":
    serve_requests()

#!/usr/bin/env bash
# Makes .venv from the lock file, and offers to install LaTeX. reproduce.sh and test.sh source it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() { echo "$1" >&2 && exit 1; }

# Its output goes to the log, unless it fails.
run_logged() {
    mkdir -p logs
    "$@" >>logs/setup.log 2>&1 && return
    tail -n 5 logs/setup.log >&2
    echo "Set-up failed. Its log is $PWD/logs/setup.log" >&2 && return 1
}

find_python() {
    local candidate supported='import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))'
    for candidate in python3 python3.14 python3.13 python3.12 python3.11; do
        "$candidate" -c "$supported" 2>/dev/null && echo "$candidate" && return
    done
    fail "Python 3.11 to 3.14 is needed. On Debian: sudo apt-get install python3 python3-venv"
}

make_venv() {
    local python stamp=.venv/set-up-for expected_stamp
    expected_stamp="$(pwd -P) $(cat requirements.txt pyproject.toml | cksum)"
    [[ -x .venv/bin/python && -f $stamp && $(<"$stamp") == "$expected_stamp" ]] && return
    python=$(find_python)
    echo "Setting up .venv, which takes a few minutes and about 2 GB." >&2
    # A stamp that differs means that the directory moved, the lock changed or set-up was interrupted.
    if [[ -f $stamp ]]; then rm -rf .venv; fi
    mkdir -p .venv
    echo unfinished >"$stamp"
    run_logged "$python" -m venv .venv
    echo "Installing the locked packages." >&2
    run_logged .venv/bin/python -m pip install --requirement requirements.txt
    run_logged .venv/bin/python -m pip install --no-deps --editable .
    echo "$expected_stamp" >"$stamp"
}

install_latex() {
    local unfinished=.venv/installing-latex answer root=(env DEBIAN_FRONTEND=noninteractive)
    local packages=(texlive-latex-recommended lmodern latexmk)
    [[ ! -f $unfinished ]] && { command -v latexmk || command -v tectonic; } >/dev/null && return
    command -v apt-get >/dev/null || return
    echo "The report needs LaTeX (0.3 GB). As root: apt-get install ${packages[*]}" >&2
    if [[ -t 0 ]]; then
        read -rp "Install it now? [y/N] " answer
        [[ $answer == [Yy]* ]] || return
        ((EUID == 0)) || root=(sudo "${root[@]}")
    else
        # With nobody to ask, sudo is never used.
        ((EUID == 0)) || return
    fi
    touch "$unfinished"
    echo "Installing LaTeX." >&2
    run_logged "${root[@]}" dpkg --configure -a &&
        run_logged "${root[@]}" apt-get update -qq &&
        run_logged "${root[@]}" apt-get install -qq --no-install-recommends "${packages[@]}" &&
        rm "$unfinished"
}

case "$(uname -s) $(uname -m)" in
"Linux x86_64" | "Linux aarch64" | "Darwin arm64") ;;
*) fail "This needs Linux (on Windows, WSL 2) or a Mac with Apple silicon, not $(uname -sm)." ;;
esac

# Two set-ups at once would delete each other's work. The lock ends with its process.
# Any other failure means that there are no locks, as on Lustre or a Mac.
exec 9>>.setup.lock
flock --nonblock --conflict-exit-code 99 9 2>/dev/null || (($? != 99)) ||
    fail "Another set-up is live in $PWD. Wait for it to end."
make_venv
install_latex || echo "LaTeX is not installed. All but report.pdf will still be built." >&2
exec 9>&-
export PATH="$PWD/.venv/bin:$PATH"

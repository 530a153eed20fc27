# shellcheck shell=bash
# Sourced by the other scripts. Tools live outside the checkout and are installed again only when a pin changes.

tools=${CI_TOOLS:-$HOME/.cache/apple-docs-ci}
mkdir -p "$tools"
tools=$(cd "$tools" && pwd)

# provide NAME INSTALLER PACKAGE...: installs into $tools/NAME and puts its programs first on PATH.
provide() {
    local folder=$tools/$1 installer=$2
    shift 2
    if [[ ! -f $folder/.installed || $(<"$folder/.installed") != "$*" ]]; then
        rm -rf "$folder"
        "$installer" "$folder" "$@"
        echo "$*" >"$folder/.installed"
    fi
    export PATH=$folder/bin:$PATH
}

from_conda() {
    micromamba create --quiet --yes --channel conda-forge --prefix "$@"
}

from_pypi() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

from_npm() {
    npm install --global --loglevel error --ignore-scripts --no-audit --no-fund --prefix "$@"
}

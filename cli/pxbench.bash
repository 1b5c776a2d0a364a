# Bash completion for pxbench. It asks the program, so it knows every command, option and workload.
# shellcheck shell=bash

# Prints the words that may come next, one a line.
_pxbench_words() {
    local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]}

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        "$program" --help | awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }'
        return
    fi
    case $previous in
    --format) printf '%s\n' table csv json ;;
    --emulate) printf '%s\n' native 9i 11g 19c 26ai ;;
    --status) printf '%s\n' ok wrong error timeout cancelled skipped ;;
    --workload) _pxbench_workloads "$program" ;;
    --store | --charts | --output | -o | --baseline | --against) ;;
    *)
        if [[ $word == -* ]]; then
            "$program" "$command" --help | grep -oE '^  (-., )?--[a-z-]+' | grep -oE -- '--[a-z-]+'
        elif [[ $command == run ]]; then
            _pxbench_workloads "$program"
        elif [[ $command =~ ^(show|compare|report|delete)$ ]]; then
            echo last
            # Only labels that need no quoting in CSV or in the shell.
            "$program" runs --format csv --limit 500 |
                sed -nE 's/^[0-9]+,([^,"]*,){3}([[:alnum:]_.-]+),.*/\2/p' | sort -u
        fi
        ;;
    esac
}

_pxbench_workloads() {
    "$1" list --format json | sed -nE 's/^ {6}"name": "([[:alnum:]_.-]+)".*/\1/p'
}

_pxbench() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 candidate

    # Bash splits --format=json into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    COMPREPLY=()
    while IFS= read -r candidate; do
        [[ $candidate != "$word"* ]] || COMPREPLY+=("$candidate")
    done < <(_pxbench_words "$program" "$word" "$previous" 2>/dev/null)
}

complete -o default -F _pxbench pxbench

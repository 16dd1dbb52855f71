# shellcheck shell=bash
# Bash completion for mnthread. Commands and options are read from the command's own help, so they
# cannot go out of date. The underscored helpers are the bash-completion package's.

_mnthread_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

_mnthread() {
    # shellcheck disable=SC2034 # _init_completion sets split
    local cur prev words cword split help argument i
    _init_completion -s || return
    if ((cword == 1)) || [[ ${words[1]} == help ]]; then
        _mnthread_offer "$("$1" --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p') --help --version"
        return
    fi
    help=$("$1" "${words[1]}" --help 2>/dev/null)

    # The program to run starts after --, or at the first word that is no option or option's value.
    if [[ ${words[1]} == run || ${words[1]} == ab ]]; then
        for ((i = 2; i <= COMP_CWORD; i++)); do
            if [[ ${COMP_WORDS[i - 1]} == -- || (${COMP_WORDS[i]} != [-=:]* &&
                ${COMP_WORDS[i - 1]} != [=:] && $help != *" ${COMP_WORDS[i - 1]}="*) ]]; then
                _command_offset "$i"
                return
            fi
        done
    fi

    [[ $help =~ \ "$prev"=([^ ]+) ]] && argument=${BASH_REMATCH[1]}
    case ${argument:-} in
    FILE | PATH) _filedir ;;
    *'|'*) _mnthread_offer "$(tr '|' '\n' <<<"$argument" | grep -v '^[0-9]')" ;;
    ?*) ;;
    *)
        if [[ $cur == -* ]]; then
            _mnthread_offer "$(grep -oP '^ +(-\w, )?\K--[a-z-]+' <<<"$help")"
        else
            [[ $help != *PID* ]] || _mnthread_offer "$(cd /proc && echo [0-9]*)"
            [[ ${words[1]} != stat && ${words[1]} != trace ]] || _filedir
        fi
        ;;
    esac
} && complete -F _mnthread mnthread

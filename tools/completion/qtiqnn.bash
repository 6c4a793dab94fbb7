# shellcheck shell=bash
# Completion for bash-completion. The command itself knows the candidates: see completion.h.

_qtiqnn() {
  # shellcheck disable=SC2034  # _init_completion sets them all.
  local cur prev words cword split subcommand='' answer
  _init_completion -s || return
  ((cword == 1)) || subcommand=${words[1]}
  [[ $cur != *=* ]] || prev=${cur%%=*} cur=${cur#*=}
  mapfile -t answer < <("${1/#\~\//$HOME/}" --complete "$subcommand" "$prev" "$cur" 2>/dev/null)
  case ${answer[0]-} in
    files) _filedir ;;
    folders) _filedir -d ;;
  esac
  answer=("${answer[@]:1}")
  COMPREPLY+=("${answer[@]%%$'\t'*}")
}

complete -F _qtiqnn qtiqnn

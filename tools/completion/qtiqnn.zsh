#compdef qtiqnn
# The command itself knows the candidates: see completion.h.

local subcommand previous=$words[CURRENT-1] result=1
local -a answer candidates
(( CURRENT == 2 )) || subcommand=$words[2]
compset -P 1 '*=' && previous=${IPREFIX%=}
answer=("${(@f)$(${~words[1]} --complete "$subcommand" "$previous" "$PREFIX" 2>/dev/null)}")
candidates=(${${answer[2,-1]%$'\t'}/$'\t'/:})

_describe argument candidates && result=0
case $answer[1] in
  files) _files && result=0 ;;
  folders) _files -/ && result=0 ;;
esac
return result

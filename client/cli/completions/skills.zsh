#compdef skills
# Completion of skills for zsh.
_skills() {
  local -a answer suggestions
  answer=("${(@f)$(${~words[1]} __complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  case $answer[1] in
    files) compset -P '--*='; _files ;;
    folders) compset -P '--*='; _files -/ ;;
    *)
      suggestions=("${(@)${(@)${(@)answer[2,-1]//:/\\:}/$'\t'/:}%:}")
      _describe skills suggestions
      ;;
  esac
}

if [[ $funcstack[1] == _skills ]]; then
  _skills "$@"
else
  compdef _skills skills
fi

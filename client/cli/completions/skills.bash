# Completion of skills for bash.
_skills() {
  # Bash also breaks words at "@", "=" and ":", so the line is split here, at spaces alone.
  local line=${COMP_LINE:0:COMP_POINT} words kind word
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  local whole=${words[${#words[@]} - 1]} piece=$2
  local lead=${whole%"$piece"}

  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\t' read -r word _; do
      COMPREPLY+=("${word#"$lead"}")
    done
  } < <("${words[0]/#\~/$HOME}" __complete -- "${words[@]:1}" 2>/dev/null)

  case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
  esac
}
complete -F _skills skills

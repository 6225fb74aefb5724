# Completion for overlab. It asks the program for its commands, options, labs and findings, so it
# is right for any version and any course.

_overlab() {
  local program=${1/#\~/$HOME} word=$2 before=$3 command=${COMP_WORDS[1]} choices=
  local course=() i
  for ((i = 2; i < COMP_CWORD - 1; i++)); do
    [[ ${COMP_WORDS[i]} != --course ]] || course=(--course "${COMP_WORDS[i + 1]/#\~/$HOME}")
  done

  # What follows -- is another program's.
  for ((i = 2; i < COMP_CWORD; i++)); do [[ ${COMP_WORDS[i]} != -- ]] || return 0; done

  if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
    choices=$("$program" --help | sed -n 's/^  \([a-z][a-z-]*\)  .*/\1/p')
  elif [[ $word == -* ]]; then
    ((COMP_CWORD > 1)) || command=--help
    choices=$("$program" "$command" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
  elif [[ $before == --lab || ($before != -* && $command =~ ^(hint|reset|verify)$) ]]; then
    choices=$("$program" list --json "${course[@]}" 2>/dev/null | sed -n 's/.*"name": "\(.*\)",/\1/p')
  elif [[ $before == --* ]]; then
    choices=$("$program" "$command" --help 2>/dev/null |
      sed -n "s/.* $before \([a-z]*|[a-z|]*\).*/\1/p" | tr '|' ' ')
  elif [[ $command == explain ]]; then
    choices=$("$program" explain | sed -n 's/^\([a-z-]*\) .*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# With nothing to offer, the shell offers file names.
complete -o default -F _overlab overlab

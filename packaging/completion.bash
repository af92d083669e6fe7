# shellcheck shell=bash
# Bash completion for counterctl and countersd. Commands, options and their values all come from the
# program's --help, which is the only thing that it runs.

# _counters_entries SECTION HELP: its lines of `positionals`, `options` or `commands`.
_counters_entries() {
  awk -v wanted="$1" '
    /^Usage: .*SUBCOMMAND/ { has_commands = 1 }
    /^$/ { heading = "" }
    /^[A-Z][A-Za-z ]*:$/ && !/^Example/ { heading = $0 }
    heading != "" && /^  [^ ]/ {
      section = /^  -/ ? "options" : heading == "Positionals:" ? "positionals" : ""
      if (section == "" && has_commands && /^  [a-z]/) section = "commands"
      if (section == wanted) print substr($0, 3)
    }' <<<"$2"
}

# _counters_names SECTION HELP
_counters_names() {
  _counters_entries "$@" | cut -d ' ' -f 1 | tr , '\n'
}

# The values that entries list, as in `table (default), json or csv`.
_counters_values() {
  sed -E 's/ \([^)]*\)//g; s/.*(  |: )//; s/ for .*//; s/[,;]? or |, /\n/g' |
    grep -Ex '[a-z][a-z0-9-]*'
}

# _counters_offer COMPGEN_OPTION...: for the caller's $current.
_counters_offer() {
  mapfile -t COMPREPLY < <(compgen "$@" -- "$current")
}

_counters_offer_paths() {
  compopt -o filenames 2>/dev/null
  _counters_offer "$1"
}

# _counters_offer_value ENTRY: for the value of that option.
_counters_offer_value() {
  local head=
  case ${1%%  *} in
    *\ DIR*) _counters_offer_paths -d ;;
    *\ PATH* | *\ FILE*) _counters_offer_paths -f ;;
    *)
      if [[ $current == *,* ]]; then head=${current%,*}, current=${current##*,}; fi
      _counters_offer -P "$head" -W "$(_counters_values <<<"$1")"
      ;;
  esac
}

# _counters_option NAME HELP: the option's entry.
_counters_option() {
  _counters_entries options "$2" | awk -v name="$1" 'index("," $1 ",", "," name ",")'
}

_counters() {
  local command=("${1/#\~\//$HOME/}") current=$2 option=$3 help word index is_value=
  COMPREPLY=()
  help=$("${command[@]}" --help 2>/dev/null) || return 0
  for ((index = 1; index < COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    if [[ $word == -- ]]; then
      if ((index + 1 == COMP_CWORD)); then _counters_offer -c; else _counters_offer_paths -f; fi
      return 0
    elif [[ $word == = ]]; then # Bash splits `--format=json` into three words.
      continue
    elif [[ -n $is_value ]]; then
      is_value=
    elif [[ $word == -* ]]; then
      [[ $(_counters_option "$word" "$help") =~ ^[^\ ]+\ [A-Z] ]] && is_value=1
    elif _counters_names commands "$help" | grep -Fxq -- "$word"; then
      command+=("$word")
      help=$("${command[@]}" --help 2>/dev/null)
    fi
  done
  [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current != = ]] || current=
  if [[ -n $is_value ]]; then
    _counters_offer_value "$(_counters_option "$option" "$help")"
  elif [[ $current != -* ]]; then
    word=$(_counters_entries positionals "$help")
    _counters_offer -W "$(_counters_names commands "$help") $(_counters_values <<<"$word")"
    if [[ ${#COMPREPLY[@]} -eq 0 && $word == *FILE* ]]; then _counters_offer_paths -f; fi
  fi
  if [[ -z $is_value && ${#COMPREPLY[@]} -eq 0 ]]; then
    _counters_offer -W "$(_counters_names options "$help" | grep -e '^--')"
  fi
  return 0
}

complete -F _counters counterctl countersd

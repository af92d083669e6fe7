# Reads a --help in the layout of base/help_layout.hpp, and prints one part of it:
#   commands  the names of its subcommands
#   usage     its usage line and its prose, as roff
#   options   its arguments and options, as roff, less those that the help in $KNOWN has too

function roff(text) {
  gsub(/\\/, "\\e", text)
  gsub(/-/, "\\-", text)
  gsub(/'/, "\\(aq", text)
  return "\\&" text
}

function squeeze(text) {
  gsub(/ +/, " ", text)
  sub(/^ /, "", text)
  sub(/ $/, "", text)
  return text
}

function print_entry(term, meaning,    names) {
  if (match(term, /\(Env:[A-Z_]+\)/)) {
    meaning = meaning " ($" substr(term, RSTART + 5, RLENGTH - 5)
    sub(/ *\(Env:[A-Z_]+\)/, "", term)
  }
  sub(/ REQUIRED/, "", term)
  if (match(term, /=[^ ]+$/)) {
    meaning = meaning " (default: " substr(term, RSTART + 1) ")"
    term = substr(term, 1, RSTART - 1)
  }
  names = term ~ /^-/ ? term : ""
  sub(/ .*/, "", names)
  term = substr(term, length(names) + 1)
  gsub(/,/, ", ", names)
  print ".TP\n\\fB" roff(names) "\\fI" roff(term) "\\fR\n" roff(meaning)
}

function continues(number) { return line[number] ~ /^        / }

# Sets `term` and `meaning` from the entry that starts at a line. A term that is too long for its
# column has the line to itself.
function read_entry(number,    text, end) {
  text = substr(line[number], 3)
  end = index(text, "  ")
  if (!end) end = length(text) + 1
  term = squeeze(substr(text, 1, end))
  meaning = substr(text, end)
  while (continues(++number)) meaning = meaning " " line[number]
  meaning = squeeze(meaning)
}

{ line[NR] = $0 }
/^Usage: / { usage = substr($0, 8) }

END {
  if (usage == "") {
    print "help.awk: this is not the help of one of our programs" >"/dev/stderr"
    exit 1
  }
  if (part == "usage") print "\\fB" roff(usage) "\\fR"
  known = squeeze(ENVIRON["KNOWN"]) "\n"
  for (n = 1; n <= NR; n++) {
    if (line[n] == "") {
      heading = ""
    } else if (line[n] ~ /^[A-Z][A-Za-z ]*:$/ && line[n] !~ /^Example/) {
      heading = line[n]
    } else if (heading == "") {
      if (part != "usage" || line[n] ~ /^Usage: /) continue
      print (line[n - 1] == "" ? ".PP" : ".br") "\n" roff(line[n])
    } else if (!continues(n)) {
      read_entry(n)
      if (usage ~ /SUBCOMMAND/ && term ~ /^[a-z][a-z-]*$/ && heading != "Positionals:") {
        if (part == "commands") print term
      } else if (part == "options" && !index(known, " " term " " meaning "\n")) {
        print_entry(term, meaning)
      }
    }
  }
}

# usage: awk -v half=quiet|loaded -f verdicts.awk EARLIER_ROWS VERIFY_OUTPUT
# Prints a row for each check: half, outcome, lab, solution, and its score with its errors.
# A verdict is the `same` if verify accepts it and it equals the first one that verify accepted.

function judge(ok, score, errors,    verdict, outcome) {
  verdict = score errors
  if (ok && !((lab, name) in usual)) usual[lab, name] = verdict
  if (score == "-") outcome = "unjudged"
  else if (ok && usual[lab, name] == verdict) outcome = "same"
  else if (name == "solution" || name ~ /^right\//) outcome = errors ? "pass-to-fail" : "changed"
  else outcome = errors ? "changed" : "fail-to-pass"
  printf "%s\t%s\t%s\t%s\t%s\n", half, outcome, lab, name, verdict
}

function unquoted(text) {
  gsub(/[",]/, "", text)
  return text
}

FILENAME == ARGV[1] {
  split($0, row, "\t")
  if (row[2] == "same") usual[row[3], row[4]] = row[5]
  next
}

# As text.
/^[a-z0-9-]+ \(.*\)$/ { lab = $1 }
/^  (ok|FAIL) / {
  name = $2
  errors = ""
  for (i = 4; i <= NF; i++) errors = errors " " $i
  judge($1 == "ok", $3, errors)
}

# As JSON, which has each result on one line.
$1 == "\"lab\":" { lab = unquoted($2) }
$1 == "\"name\":" { name = unquoted($2) }
$1 == "\"ok\":" { accepted = unquoted($2) == "true" }
$1 == "\"result\":" {
  match($0, /"score":[^,]*/)
  score = substr($0, RSTART + 8, RLENGTH - 8)
  errors = ""
  for (rest = $0; match(rest, /"code":"[a-z-]+","severity":"error","file":[^,]*,"line":[^,]*/);) {
    fields = split(substr(rest, RSTART, RLENGTH), field, /[:,]/)
    errors = errors " " unquoted(field[2]) ":" (field[fields] + 0)
    rest = substr(rest, RSTART + RLENGTH)
  }
  judge(accepted, score == "null" ? "-" : score, errors)
}

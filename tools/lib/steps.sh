# shellcheck shell=bash
# Runs the steps of tools/test and counts their results.

scratch=$(mktemp -d)
results=$scratch/results
finished=false aside_pid=
touch "$results"

# On every way out, so that a build that fails or an interrupt also ends with the counts.
summarize() {
  local status=0
  [[ -z $aside_pid ]] || kill -- "-$aside_pid" 2>/dev/null || true
  $finished || printf '0\t1\tthe run stopped early\n' >>"$results"
  awk -F '\t' '
    { passed += $1; failed += $2 }
    $2 > 0 { print "Failed: " $3 }
    END { print passed + 0 " passed, " failed + 0 " failed"; exit (failed > 0) }
  ' "$results" || status=$?
  rm -rf "$scratch"
  exit "$status"
}
trap summarize EXIT

# step TITLE COMMAND...: a suite writes "<passed> <failed>" to $counts. Anything else is one test.
step() {
  local title=$1 start=$SECONDS counts status good bad=0
  shift
  echo "== $title"
  counts=$(mktemp "$scratch/counts.XXXXXX")
  # Not `|| status=$?`, which would turn off errexit inside the command.
  set +e
  (
    set -e
    "$@"
  )
  status=$?
  set -e
  good=$((status == 0))
  [[ ! -s $counts ]] || read -r good bad _ <"$counts"
  # A crash fails the step whatever was counted before it.
  ((status == 0 || bad > 0)) || bad=1
  printf '%s\t%s\t%s\n' "$good" "$bad" "$title" >>"$results"
  echo "== $title: $good passed and $bad failed in $((SECONDS - start)) s"
}

# start_aside FUNCTION: runs its steps on the cores that the others leave idle.
start_aside() {
  # In a process group of its own, so that it can be stopped whole.
  set -m
  (
    renice --priority 10 --pid "$BASHPID" >/dev/null || true
    "$1"
  ) >"$scratch/aside" 2>&1 </dev/null &
  aside_pid=$!
  set +m
}

finish_aside() {
  local status=0
  wait "$aside_pid" || status=$?
  aside_pid=
  cat "$scratch/aside"
  return "$status"
}

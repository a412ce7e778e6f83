# shellcheck shell=bash disable=SC2154
# Runs commands under a deadline, and keeps their output as it comes. Sourced by run.

passed=0 failed=0
step_mark=TORCH_GPU_CHECK_STEP=$$-$RANDOM

report() {
  printf '%s\n' "$*" | tee -a "$logs/summary.log"
}

begin_part() {
  log=$logs/$1.log
  report "== $1"
}

# R's children leave its process group, and one that outlived its step would hold the GPU.
end_step_processes() {
  local process
  while IFS=/ read -r _ _ process _; do
    kill -KILL "$process" 2>/dev/null
  done < <(grep -lszxF "$step_mark" /proc/[0-9]*/environ)
}
trap end_step_processes EXIT

# step NAME SECONDS COMMAND...: a hang costs at most SECONDS, and never passes the part's deadline.
step() {
  local name=$1 seconds=$2 start=$SECONDS status outcome
  shift 2
  ((seconds <= deadline - start)) || seconds=$((deadline - start))
  if ((seconds <= 0)); then
    failed=$((failed + 1))
    report "NOT RUN  $name: the part's time is up"
    return 1
  fi
  printf '\n== %s\n' "$name" >>"$log"
  first_line=$(($(wc -l <"$log") + 1))
  { timeout --foreground --kill-after=5 "$seconds" env "$step_mark" "$@"; } >>"$log" 2>&1 </dev/null
  status=$?
  end_step_processes
  if ((status == 0)); then
    passed=$((passed + 1))
    report "passed   $name ($((SECONDS - start)) s)"
    return 0
  fi
  failed=$((failed + 1))
  outcome="status $status after"
  ((SECONDS - start < seconds)) || outcome="stopped after"
  report "FAILED   $name ($outcome $((SECONDS - start)) s)"
  step_output | tail -n 12 | cut -c1-200
  return 1
}

step_output() {
  tail -n "+$first_line" "$log"
}

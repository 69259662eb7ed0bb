#!/bin/bash
# Scores a large library as a Slurm job array, a stretch of its rows for each task:
#
#   sbatch --array=1-16 scripts/predict.sbatch bbbp.gcam library.csv.gz results/library
#
# Further arguments go to `graphcam predict`. All tasks must see the folder, and the last to finish
# joins the parts into scores.csv in it. If some run out of time, submit the same line again:
# finished parts are kept. GRAPHCAM names the program, if it is not on the PATH.
#
#SBATCH --job-name=graphcam-predict
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=500M
#SBATCH --time=04:00:00
#SBATCH --requeue
set -euo pipefail

fail() {
  echo "$1" >&2
  exit 2
}
if [[ $# -lt 3 || -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  fail "usage: sbatch --array=1-N predict.sbatch MODEL LIBRARY FOLDER [OPTION...]"
fi
first=$SLURM_ARRAY_TASK_MIN count=$SLURM_ARRAY_TASK_COUNT
if ((SLURM_ARRAY_TASK_MAX - first + 1 != count)); then
  fail "the array must be one range without gaps, such as --array=1-16"
fi
model=$1 library=$2 folder=$3 shard=$((SLURM_ARRAY_TASK_ID - first + 1))
scores=$folder/scores.csv
[[ -f $model && -f $library ]] || fail "$model and $library must both be files"
if [[ -e $scores && ! -d $folder/parts || $scores -ef $library ]]; then
  fail "$scores would be lost; move it away, or choose another folder"
fi

# Parts of another model, library, options or number of tasks are never mixed with these.
inputs=$({ cat -- "$model"; stat -L -c '%s %Y' -- "$library"; printf '%s\0' "$library" "${@:4}"; } | sha256sum)
parts=$folder/parts/${inputs:0:16}-$count
mkdir -p -- "$parts"
if [[ ! -e $parts/$shard.csv ]]; then
  RAYON_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} "${GRAPHCAM:-graphcam}" predict "$model" "$library" \
    "${@:4}" --shard "$shard/$count" --out "$parts/$shard.csv"
fi

all=()
for ((other = 1; other <= count; other++)); do
  [[ -e $parts/$other.csv ]] || exit 0
  all+=("$parts/$other.csv")
done
# Two tasks may get here at once.
joined=$parts/joined-by-$SLURM_JOB_ID
cat -- "${all[@]}" >"$joined"
mv -- "$joined" "$scores"
echo "wrote $scores"

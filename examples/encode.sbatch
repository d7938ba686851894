#!/bin/bash
# sbatch encode.sbatch MODEL.striate IMAGES OUT.shards
# Encodes a folder of images on 64 nodes. Submitted again, it goes on from the finished shards.
#SBATCH --job-name=striate
#SBATCH --nodes=64
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=32
#SBATCH --time=00:30:00
# For GPUs, ask for a task for each card, as with --gpus-per-node=4 and --ntasks-per-node=4, divide
# --cpus-per-task among them, and add --device cuda below.
set -euo pipefail

# Load the MPI that Striate was built with here, as in: module load openmpi
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=1 \
  striate encode --mpi --model "$1" "$2" -o "$3"

#!/bin/sh
set -e
script=$PWD/backup.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

mkdir "my notes"
echo one >"my notes/a.txt"
echo two >"my notes/to do.txt"
echo three >"my notes/photo.jpg"
sh "$script" "my notes" "old notes"

cmp "my notes/a.txt" "old notes/a.txt.bak"
cmp "my notes/to do.txt" "old notes/to do.txt.bak"
set -- "old notes"/*
echo "$# files were copied"
[ $# -eq 2 ]

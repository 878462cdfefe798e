#!/bin/sh
# backup.sh SOURCE TARGET: copies each .txt file of SOURCE to TARGET, as NAME.bak.
set -e

mkdir -p $2
for file in $(ls $1/*.txt); do
    cp $file $2/$(basename $file).bak
done

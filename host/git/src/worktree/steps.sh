# shellcheck shell=bash disable=SC2154
# What `mod.rs` has git do, in the sandbox. The first argument names a step.
# $top and $common are the user's working tree and git folder, which are read-only here. $TMPDIR is the step's own.
set -euo pipefail
NO_COMMIT=65 CONFLICT=66 ATTRIBUTES='* -filter !diff'

# A repository that has the user's objects, and none of their hooks, filters or remotes.
borrow() {
  git init --quiet --bare --template= "$1"
  mkdir "$1/info"
  printf '%s\n' "$common/objects" >"$1/objects/info/alternates"
  echo "$ATTRIBUTES" >"$1/info/attributes"
  for file in shallow info/exclude; do
    if test -f "$common/$file" && ! test -L "$common/$file"; then cp "$common/$file" "$1/$file"; fi
  done
  while read -r key value; do
    git config --file "$1/config" "$key" "${value:-true}"
  done < <(git config --file "$common/config" --get-regexp '^(user\.(name|email)|core\.(autocrlf|eol))$')
}

# Prints HEAD, and then a line if anything here is uncommitted.
head_of() {
  cd "$top/$1"
  export GIT_DIR=$top/.git GIT_WORK_TREE=$top
  git rev-parse --quiet --verify 'HEAD^{commit}' || exit $(($? == 1 ? NO_COMMIT : 1))
  # The user's filters may fail here, and the answer is only for a notice.
  git status --porcelain --ignore-submodules -- . 2>/dev/null | head -n 1 || true
}

# Prints the tree that the next diff is against, and then the files that are the user's in place of the commit's.
create() {
  local history=$1 tree=$2 folder=$3 base=$4 landed=$5
  shift 5
  borrow "$history"
  git --git-dir="$common" for-each-ref --format='%(objectname) %(refname)' refs/heads refs/remotes refs/tags >"$history/packed-refs"
  test "$(git --git-dir="$history" cat-file -t "$base" 2>/dev/null)" = commit || exit $NO_COMMIT
  git --git-dir="$history" worktree add --quiet --detach "$tree" "$base"
  cd "$tree"
  for ((number = 0; number < landed; number++)); do apply --index "$TMPDIR/$number"; done
  if ((landed)); then git write-tree; else echo "$base"; fi
  if test -s "$TMPDIR/$landed"; then apply --index "$TMPDIR/$landed"; fi
  test -d "./$folder" || mkdir -p "./$folder"
  for file; do
    if test -e "$top/$file" || test -e "./$file" || test -L "./$file"; then
      rm -rf "./$file"
      if test -e "$top/$file"; then mkdir -p "$(dirname "./$file")" && cp -P "$top/$file" "./$file"; fi
      printf '%s\n' "$file"
    fi
  done
}

# Whatever the user's settings say, a patch goes in byte for byte.
apply() {
  git apply --whitespace=nowarn --no-ignore-whitespace "$@"
}

# Writes each file's counts, an empty record, and the patch.
changes() {
  local from=$2 most=$3
  cd "$1"
  shift 3
  # Git would take a repository inside for one link, and leave out its files.
  find . -mindepth 2 -name .git -prune -exec rm -rf {} + || true
  # With attributes of its own, a task could pass text off as binary, which a review does not show.
  rm -rf "$history"/worktrees/*/index.lock "$history/info/attributes"
  echo "$ATTRIBUTES" >"$history/info/attributes"
  git add --all
  # 141 is SIGPIPE's, which a patch that is too large gets.
  git diff-index --cached --find-renames --ignore-submodules --numstat -z --patch --binary "$from" -- "$@" |
    head -c "$most" >"$TMPDIR/out" || test $? = 141
}

# Backwards, it gives the old name of what is renamed.
touched() {
  { apply --numstat -z "$TMPDIR/0" && apply --numstat -z --reverse "$TMPDIR/0"; } >"$TMPDIR/out"
}

# The index has only those of the user's files that the patch touches, as they are now.
merge() {
  borrow "$TMPDIR/git"
  cd "$top"
  export GIT_DIR=$TMPDIR/git GIT_WORK_TREE=$top
  git update-index --add -z --stdin <"$TMPDIR/1"
  apply --cached --3way "$TMPDIR/0" || exit $CONFLICT
  mkdir "$TMPDIR/out"
  git checkout-index --all --prefix="$TMPDIR/out/"
}

"$@"

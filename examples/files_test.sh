#!/usr/bin/env bash
# Runs the examples that read files, and compares what they print with NetworkX's results.
set -euo pipefail
scratch=${TEST_TMPDIR:?}

# expect PROGRAM FILE TEXT...: the program succeeds and prints each text, give or take spaces.
expect() {
  local output text
  output=$("examples/$1" "$2" | tr -s ' ')
  for text in "${@:3}"; do
    grep -qF -- "$text" <<<"$output" || {
      printf '%s %s did not print "%s":\n%s\n' "$1" "$2" "$text" "$output"
      exit 1
    }
  done
}

# expect_error PROGRAM CONTENT TEXT: the program fails on a file of that content, and prints the text.
expect_error() {
  local output
  printf '%b' "$2" >"$scratch/bad.txt"
  if output=$("examples/$1" "$scratch/bad.txt" 2>&1) || [[ $output != *"$3"* ]]; then
    printf '%s did not fail with "%s":\n%s\n' "$1" "$3" "$output"
    exit 1
  fi
}

printf '%s\r\n' source,target,weight 10,20,3 10,30,1 20,30,1 '' 30,10,1 30,40,1 50,10,1 >"$scratch/edges.csv"
expect bfs_pagerank "$scratch/edges.csv" "from node 10: 1 2 1; 1 unreached" \
  "0.295591 node 30" "0.240096 node 10" "0.214936 node 20" "0.187502 node 40" "0.061875 node 50"

# A triangle with a tail, and a node on its own.
printf '%s\n' 1 '5 7' '0 2 1 2' '0 2 0 2' '0 3 0 1 3' '0 1 2' '0 0' >"$scratch/graphs.txt"
expect graph_statistics "$scratch/graphs.txt" " 7 1 5.00 4.00 3.00 1.00 2.00"
expect batch "$scratch/graphs.txt" "and 1 graphs"

expect_error bfs_pagerank '1 2\n3 x\n' 'bad.txt:2: the target node is "x"'
expect_error bfs_pagerank '1 2 -1\n' "PageRank needs positive weights"
expect_error graph_statistics '1\n2 0\n0 1 1\n0 0\n' "bad.txt:4: node 0 lists node 1"

data=${FERRY_TEST_DATA:-}
[[ -n $data ]] || exit 0
expect bfs_pagerank "$data/graphs/as20graph.txt" ": 1 378 3455 2189 410 40 1; 0 unreached" \
  "0.049669 node 701" "0.024246 node 1239"
expect bfs_pagerank "$data/graphs/email-Eu-core.csv" ": 1 40 554 353 17; 40 unreached" \
  "0.009981 node 1" "0.007297 node 130"
expect graph_statistics "$data/graph-batches/NCI1.txt" " 1 2057 34.07 36.94 3.35 0.07 1.27"
expect graph_statistics "$data/graph-batches/ENZYMES.txt" " 5 100 31.18 59.77 5.77 30.23 1.85"
expect batch "$data/graph-batches/NCI1.txt" "and 4110 graphs"

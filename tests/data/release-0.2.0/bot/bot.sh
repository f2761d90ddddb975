#!/bin/sh
# Plays its first legal move, with a note and a count.
while read -r line; do
  case $line in
    *'"type":"start"'*) echo '{"ready":true}' ;;
    *'"type":"move"'*)
      legal=${line#*'"legal":['}
      printf '{"move":%s,"eval":0.5,"depth":2,"note":"first, <b>","counts":{"tokens":3}}\n' "${legal%%[],]*}"
      ;;
  esac
done

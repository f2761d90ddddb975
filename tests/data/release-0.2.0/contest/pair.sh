#!/bin/sh
score=$((${#1} + 2 * ${#2} + $3 % 5))
echo "{\"scores\":[$score,$score]}"

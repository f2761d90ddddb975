#!/bin/sh
read -r size weight
echo $((size * FACTOR + weight))

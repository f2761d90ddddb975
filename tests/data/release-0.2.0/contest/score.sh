#!/bin/sh
echo "Score = $(cat "$1")"

#!/bin/sh
grep -c . NOTES.md

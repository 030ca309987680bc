#!/usr/bin/env bats
# `check` against booted kernels. tests/slow/check.bats has more of the oldest and the newest.
load ../lib
load ../check

@test "6.12 amd64 gives each line check's verdict and place" { agrees_alone 6.12 cloud-amd64; }
@test "6.12 arm64 gives each line check's verdict and place" { agrees_alone 6.12 cloud-arm64; }

@test "6.1 amd64 gives each line check's verdict and place, and lacks some features" {
	agrees_alone 6.1 cloud-amd64
	assert_reasons missing-feature
}

@test "6.1 arm64 gives each line check's verdict and place, and lacks some features" {
	agrees_alone 6.1 cloud-arm64
	assert_reasons missing-feature
}

@test "6.12 amd64 agrees on lines that clash, and on removals" { agrees_together 6.12 cloud-amd64; }
@test "6.12 arm64 agrees on lines that clash, and on removals" { agrees_together 6.12 cloud-arm64; }
@test "6.1 amd64 agrees on lines that clash, and on removals" { agrees_together 6.1 cloud-amd64; }
@test "6.1 arm64 agrees on lines that clash, and on removals" { agrees_together 6.1 cloud-arm64; }

@test "5.10 amd64 gives each line check's verdict and place, and lacks some features" {
	# It lacks much of the syntax that the lines use.
	ACCEPTS_ONE_IN=10 CHECK_LINES=250 SMALL_CACHES=1 agrees_alone 5.10 cloud-amd64
	assert_reasons missing-feature
}

@test "7.3 amd64 gives each line check's verdict and place, in its new syntax too" {
	SMALL_CACHES=1 agrees_alone 7.3 cloud-amd64
	assert_takes_new_syntax
}

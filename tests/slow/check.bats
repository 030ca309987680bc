#!/usr/bin/env bats
# Generated definitions and specs, on the oldest and the newest kernels whose rules are known.
load ../lib
: "${CHECK_LINES:=1000}"
load ../check

@test "5.10 amd64 gives each line check's verdict and place" {
	ACCEPTS_ONE_IN=10 agrees_alone 5.10 cloud-amd64
	assert_reasons missing-feature
}
@test "5.10 amd64 agrees on lines that clash, and on removals" { agrees_together 5.10 cloud-amd64; }
@test "5.10 amd64 takes the lines of random specs" { takes_random_specs 5.10 cloud-amd64 4000 500; }

@test "5.10 arm64 gives each line check's verdict and place" {
	ACCEPTS_ONE_IN=10 agrees_alone 5.10 cloud-arm64
	assert_reasons missing-feature
}
@test "5.10 arm64 agrees on lines that clash, and on removals" { agrees_together 5.10 cloud-arm64; }
@test "5.10 arm64 takes the lines of random specs" { takes_random_specs 5.10 cloud-arm64 4000 500; }

@test "7.3 amd64 gives each line check's verdict and place" {
	agrees_alone 7.3 cloud-amd64
	assert_takes_new_syntax
}
@test "7.3 amd64 agrees on lines that clash, and on removals" { agrees_together 7.3 cloud-amd64; }
@test "7.3 amd64 takes the lines of random specs" { takes_random_specs 7.3 cloud-amd64 4000 500; }

@test "7.3 arm64 gives each line check's verdict and place" {
	agrees_alone 7.3 cloud-arm64
	assert_takes_new_syntax
}
@test "7.3 arm64 agrees on lines that clash, and on removals" { agrees_together 7.3 cloud-arm64; }
@test "7.3 arm64 takes the lines of random specs" { takes_random_specs 7.3 cloud-arm64 4000 500; }

/* gcc folds these into one, emits code for both, and describes only the first one's. */
long first_twin(long base, int step)
{
	return base + step;
}

long second_twin(long start, int stride)
{
	return start + stride;
}

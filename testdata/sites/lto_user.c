int api(int x);

int lto_user(int x)
{
	return api(x + 2) * 5;
}

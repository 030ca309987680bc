/* A function with an inlined call, and a local one. -DFEE=N gives another build. */
#include "shared.h"

#ifndef FEE
#define FEE 1
#endif

static __attribute__((noinline)) long close_account(struct account *account)
{
	audit(account, -1);
	return account->limit;
}

long withdraw(struct account *account, long amount)
{
	if (amount > account->limit)
		return close_account(account) + 1;
	return charge(account, amount + FEE);
}

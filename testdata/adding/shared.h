/* Two kernels include this, so that dwz finds something to move to an alternate file. */
struct account {
	long balance;
	long limit;
	const char *owner;
	struct account *parent;
};

void audit(struct account *account, long amount);

static inline __attribute__((always_inline)) long charge(struct account *account, long amount)
{
	audit(account, amount);
	return account->balance -= amount;
}

/* Tails that gcc merges, beside ordinary joins. The tests find lines by their comments. */
struct port {
	int (*get)(struct port *);
	void (*put)(struct port *);
	long address;
	long locks;
};

void consume(long value);
int check(struct port *port);

int binds(struct port *port, int flags)
{
	int err;

	if (flags & 1) {
		err = port->get(port);
		if (err) {
			port->address = 0; /* vanishes */
			goto out;
		}
		if (!(flags & 2)) {
			err = check(port);
			if (err) {
				if (port->put)
					port->put(port);
				port->address = 0; /* survives */
				goto out;
			}
		}
	}

	port->locks |= 4;
	consume(port->locks);
	err = 0;
out:
	consume(flags);
	return err;
}

int joins(struct port *port, int count)
{
	int err = 0;

	if (count > 3)
		consume(1);
	else
		port->put(port);
	consume(2);
	if (port->address) {
		if (check(port))
			goto out;
		consume(3);
	}
	consume(4);
again:
	err = check(port);
	while (count--) {
		consume(count);
		if (port->locks)
			break;
		if (check(port))
			continue;
		consume(5);
	}
	if (err == 11)
		goto again;
out:
	consume(6);
	return err;
}

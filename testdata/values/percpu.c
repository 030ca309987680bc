/* Pointers with the type tags that a kernel gives them. */
#define __percpu __attribute__((btf_type_tag("percpu")))
#define __rcu __attribute__((btf_type_tag("rcu")))

struct stats {
	long packets;
};

struct device {
	struct stats __percpu *lstats;
	struct stats __rcu *shared;
	long __percpu __rcu *counters;
	struct stats __percpu **table;
};

long receive(struct device *dev)
{
	return dev->shared->packets;
}

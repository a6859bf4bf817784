// The first process of a pod: it holds the namespaces, and lets the kernel reap orphans.
#include <signal.h>
#include <stddef.h>

int main(void) {
	sigset_t ending;
	int received;

	signal(SIGCHLD, SIG_IGN);
	sigemptyset(&ending);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	return sigwait(&ending, &received);
}

/* Preloaded into each server and its children, for what no GNS3 setting covers. */

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* VPCS and Dynamips listen on every address, with no login. */
int bind(int fd, const struct sockaddr *address, socklen_t size) {
    if (size >= sizeof(struct sockaddr_in) && address->sa_family == AF_INET) {
        struct sockaddr_in v4 = *(const struct sockaddr_in *)address;
        if (v4.sin_addr.s_addr == htonl(INADDR_ANY))
            v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return syscall(SYS_bind, fd, &v4, sizeof v4);
    }
    if (size >= sizeof(struct sockaddr_in6) && address->sa_family == AF_INET6) {
        struct sockaddr_in6 v6 = *(const struct sockaddr_in6 *)address;
        if (IN6_IS_ADDR_UNSPECIFIED(&v6.sin6_addr))
            v6.sin6_addr = in6addr_loopback;
        return syscall(SYS_bind, fd, &v6, sizeof v6);
    }
    return syscall(SYS_bind, fd, address, size);
}

/* GNS3 3.1 calls the machine's Docker daemon whenever a project closes.
 * In the sandbox, that path is the test bed's own engine. */
int connect(int fd, const struct sockaddr *address, socklen_t size) {
    static const char docker[] = "/var/run/docker.sock";
    const size_t length = sizeof docker - 1;
    if (size >= sizeof(sa_family_t) + length && address->sa_family == AF_UNIX &&
        memcmp(((const struct sockaddr_un *)address)->sun_path, docker, length) == 0 &&
        !getenv("LABCTL_SANDBOX")) {
        errno = ENOENT;
        return -1;
    }
    return syscall(SYS_connect, fd, address, size);
}

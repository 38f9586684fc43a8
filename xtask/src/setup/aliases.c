/* Preloaded into a server with a second compute: makes every 127.x.x.x address another name for 127.0.0.1.
 * GNS3 links two computes only if neither is at 127.0.0.1, and that is the one address on which the bed listens. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <netinet/in.h>
#include <sys/socket.h>

static const struct sockaddr *real(const struct sockaddr *address, socklen_t size, struct sockaddr_in *copy) {
    if (!address || size < sizeof *copy || address->sa_family != AF_INET)
        return address;
    *copy = *(const struct sockaddr_in *)address;
    if (ntohl(copy->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET)
        copy->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (const struct sockaddr *)copy;
}

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int bind(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
    struct sockaddr_in copy;
    return NEXT(bind)(fd, real(address.__sockaddr__, size, &copy), size);
}

int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t size) {
    struct sockaddr_in copy;
    return NEXT(connect)(fd, real(address.__sockaddr__, size, &copy), size);
}

ssize_t sendto(int fd, const void *data, size_t length, int flags, __CONST_SOCKADDR_ARG address, socklen_t size) {
    struct sockaddr_in copy;
    return NEXT(sendto)(fd, data, length, flags, real(address.__sockaddr__, size, &copy), size);
}

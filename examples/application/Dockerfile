# A stand-in for your own application: it serves one page over HTTP, on port 8080.
FROM busybox:1.36
RUN mkdir /www && echo "Welcome to the shop" >/www/index.html
USER 65534
CMD ["httpd", "-f", "-v", "-p", "8080", "-h", "/www"]

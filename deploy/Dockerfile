# From the repository's root: docker build -f deploy/Dockerfile -t veratown .
# In a Linux archive, which has no source, add: --build-arg VERATOWN_FROM=binary
ARG VERATOWN_FROM=source

FROM --platform=$BUILDPLATFORM golang:1.26 AS source
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -tags grpcnotrace -ldflags='-s -w' -o /out/veratown ./cmd/veratown

FROM scratch AS binary
COPY veratown /out/veratown

FROM ${VERATOWN_FROM} AS build
# This makes the directory, with no need of a shell.
WORKDIR /out/town/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/veratown /usr/local/bin/veratown
# A new volume takes its owner from the directory that it is mounted on.
COPY --from=build --chown=65532:65532 /out/town /town
USER 65532:65532
# Every command finds veratown.yaml and data/ here.
WORKDIR /town
VOLUME /town/data
EXPOSE 8420
HEALTHCHECK --start-period=1m --timeout=5s CMD ["/usr/local/bin/veratown", "health"]
ENTRYPOINT ["/usr/local/bin/veratown"]
# A published port does not reach the container's loopback.
CMD ["run", "--http", "0.0.0.0:8420"]

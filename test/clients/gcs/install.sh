GOBIN="$1" go install github.com/fsouza/fake-gcs-server@v1.56.1

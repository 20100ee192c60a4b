export UV_EXCLUDE=excluded.txt
source ../install-python.sh

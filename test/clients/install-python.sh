# Installs the requirements.txt of the working folder into the virtual environment $1, unless it has them already.
[[ -x "$1/bin/python3.15" ]] && cmp --silent requirements.txt "$1/requirements.txt" && exit
python3.15 -m venv --clear "$1"
# Unlike pip, uv can leave a dependency out.
"$1/bin/pip" install --quiet uv==0.14.1
"$1/bin/uv" pip install --quiet --python "$1" --requirements requirements.txt
cp requirements.txt "$1"

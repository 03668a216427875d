# The probe's user data, after lines that set url, host and interfaces. It looks at the guest's network, and then reports.
export LC_ALL=C PATH=$PATH:/usr/sbin:/sbin

report=
note() { local value=${2:0:400}; report+="$1=${value//$'\n'/ }"$'\n'; }
finished() { local uptime; read -r uptime _ < /proc/uptime; note "time $1" "$uptime"; }
addresses() { ip -o address show dev "$1" scope global | while read -r _ _ _ address _; do printf '%s ' "${address%/*}"; done; }

devices=()
for link in /sys/class/net/*/device; do
  [ -e "$link" ] && link=${link%/device} && devices+=("${link##*/}")
done
finished "user data"

for ((deadline = SECONDS + 60; SECONDS < deadline; )); do
  configured=0
  for device in "${devices[@]}"; do
    [ -n "$(addresses "$device")" ] && ((configured++))
  done
  ((configured >= interfaces)) && break
  sleep 1
done
for device in "${devices[@]}"; do
  note "addresses $(< "/sys/class/net/$device/address")" "$(addresses "$device")"
done
note routers "$({ ip -4 route show default; ip -6 route show default; } | cut -d' ' -f3)"
finished address

if [ -n "$host" ]; then
  note resolved "$(timeout 30 getent ahosts -- "$host" | cut -d' ' -f1 | sort -u)"
  # Where systemd-resolved runs, /etc/resolv.conf names only that.
  resolver=/run/systemd/resolve/resolv.conf
  [ -e $resolver ] || resolver=/etc/resolv.conf
  note nameservers "$(sed -n 's/^nameserver //p' $resolver)"
fi
finished DNS

if [ -n "$url" ]; then
  # Any answer will do. A node gets its authorities later, from Gardener, so the certificate is not looked at.
  if answer=$(curl --silent --show-error --insecure --globoff --head --max-time 30 --output /dev/null \
    --write-out '%{http_code}' --url "$url" 2>&1); then
    note status "$answer"
  else
    note failure "${answer%000}"
  fi
fi
finished URL

# The shipped Role can read nothing of a guest but what KubeVirt asks of its agent. So this script takes the agent's place,
# and gives its report as the name of the operating system. That needs neither a network nor an agent in the image.
if systemctl is-active --quiet qemu-guest-agent.service; then
  note agent active
  systemctl stop qemu-guest-agent.service
fi
name="$marker$(printf %s "$report" | base64 -w0)"
until exec 3<> /dev/virtio-ports/org.qemu.guest_agent.0; do sleep 1; done
while :; do
  read -r request <&3 || { sleep 1; continue; }
  id=
  [[ $request =~ \"id\":\ *([0-9]+) ]] && id=${BASH_REMATCH[1]}
  # libvirt asks for the last four at once, and takes none if one fails.
  case $request in
    *'"guest-sync"'*) answer="\"return\": $id" id= ;;
    *'"guest-get-osinfo"'*) answer="\"return\": {\"name\": \"$name\"}" ;;
    *'"guest-network-get-interfaces"'*) answer='"return": []' ;;
    *'"guest-get-host-name"'*) answer='"return": {"host-name": "probe"}' ;;
    *'"guest-get-timezone"'*) answer='"return": {"offset": 0}' ;;
    *) answer='"error": {"class": "CommandNotFound", "desc": "this is only a probe"}' ;;
  esac
  printf '{%s%s}\n' "$answer" "${id:+, \"id\": $id}" >&3
done

// A program's completion for each shell: its commands, their options, and files where those fit.
import { choicesOf, kindOf } from "./help.mjs";

const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

export function forBash({ name, main, commands }) {
  const actions = { file: "-f", folder: "-d" };
  const names = `-W ${quote(commands.map((command) => command.name).join(" "))}`;
  const options = [main, ...commands].flatMap((command) => command.options);
  const values = new Map(options.filter(({ value }) => value).map(({ flag, value }) => [`--${flag}`, value]));
  const byCommand = (command) => {
    const flags = quote(command.options.map(({ flag }) => `--${flag}`).join(" "));
    const operands = command.name ? actions[kindOf(command.usage)] : names;
    return `    ${quote(command.name)}) flags=${flags} offer=(${operands ?? ""}) ;;`;
  };
  const byValue = ([flag, value]) =>
    `    ${flag}) offer=(${choicesOf(value) ? `-W ${quote(choicesOf(value))}` : (actions[kindOf(value)] ?? "")}) ;;`;
  return [
    `_${name}() {`,
    "    local cur prev words cword split command='' flags='' offer=() i",
    "    _init_completion -s -n : || return",
    "    for ((i = 1; i < cword; i++)); do",
    "        case ${words[i]} in",
    `        ${[...values.keys()].join(" | ")}) ((i += 1)) ;;`,
    "        -*) ;;",
    "        *) command=${words[i]} && break ;;",
    "        esac",
    "    done",
    "    case $command in",
    ...[main, ...commands].map(byCommand),
    "    esac",
    "    case $prev in",
    ...[...values].map(byValue),
    '    *) [[ $cur == -* ]] && offer=(-W "$flags") ;;',
    "    esac",
    "    case ${offer[0]-} in",
    "    -f) _filedir ;;",
    "    -d) _filedir -d ;;",
    '    -W) mapfile -t COMPREPLY < <(compgen "${offer[@]}" -- "$cur") ;;',
    "    esac",
    "}",
    `complete -F _${name} ${name}`,
  ];
}

export function forZsh({ name, main, commands }) {
  const actions = { file: "_files", folder: "_files -/" };
  const plain = (text) => text.replace(/[\\[\]:]/g, "\\$&");
  const offer = (value) => (choicesOf(value) ? `(${choicesOf(value)})` : (actions[kindOf(value)] ?? " "));
  const option = ({ flag, value, text }) =>
    quote(value ? `*--${flag}=[${plain(text)}]:${plain(value)}:${offer(value)}` : `--${flag}[${plain(text)}]`);
  const byCommand = (command) => {
    const operands = quote(`*:argument:${actions[kindOf(command.usage)] ?? " "}`);
    return `  ${command.name}) _arguments ${command.options.map(option).join(" ")} ${operands} ;;`;
  };
  return [
    `#compdef ${name}`,
    "local context state state_descr line",
    "local -A opt_args",
    `local -a names=(${commands.map((command) => quote(`${command.name}:${command.summary}`)).join(" ")})`,
    `_arguments ${main.options.map(option).join(" ")} '1:command:{_describe command names}' '*::argument:->rest' &&`,
    "  return",
    "[[ $state == rest ]] && case $words[1] in",
    ...commands.map(byCommand),
    "esac",
  ];
}

export function forFish({ name, main, commands }) {
  const actions = { file: " -F", folder: " -f -a '(__fish_complete_directories)'" };
  const text = (words) => `'${words.replace(/[\\']/g, "\\$&")}'`;
  const after = (names) => `__fish_seen_subcommand_from ${names}`;
  const first = `not ${after(commands.map((command) => command.name).join(" "))}`;
  const rule = (condition, rest) => `complete -c ${name} -n '${condition}'${rest}`;
  const offer = (value) => (choicesOf(value) ? ` -f -a ${text(choicesOf(value))}` : (actions[kindOf(value)] ?? " -f"));
  const options = (condition, command) =>
    command.options.map((option) =>
      rule(condition, ` -l ${option.flag}${option.value ? ` -r${offer(option.value)}` : ""} -d ${text(option.text)}`));
  return [
    `complete -c ${name} -f`,
    ...options(first, main),
    ...commands.flatMap((command) => [
      rule(first, ` -a ${command.name} -d ${text(command.summary)}`),
      ...options(after(command.name), command),
      ...(kindOf(command.usage) ? [rule(after(command.name), actions[kindOf(command.usage)])] : []),
    ]),
  ];
}

import { defineStrings } from '../../text/strings.ts'

export const strings = defineStrings('superuser', {
  en: {
    sendCode: 'Send the bot this code, directly or in a group. It works once, within {minutes} minutes.',
    inSetting: '{name}  in SUPERUSERS',
    byCode: '{name}  by a code, {time}',
    nobody: 'There is no superuser. To become one: chimein superuser code',
    stays: '{name} is in SUPERUSERS. Take it out of that setting, and restart the bot.',
    unknown: '"{name}" is no superuser. To list them: chimein superuser list',
    removed: '{name} is no longer a superuser.',
  },
  'zh-CN': {
    sendCode: '私聊或在群里把这个验证码发给机器人。{minutes} 分钟内有效，仅限一次。',
    inSetting: '{name}  来自 SUPERUSERS',
    byCode: '{name}  通过验证码，{time}',
    nobody: '还没有超级用户。要成为超级用户，请运行：chimein superuser code',
    stays: '{name} 写在 SUPERUSERS 里。请从这个配置项中删掉它，再重启机器人。',
    unknown: '“{name}”不是超级用户。查看全部：chimein superuser list',
    removed: '{name} 不再是超级用户。',
  },
})

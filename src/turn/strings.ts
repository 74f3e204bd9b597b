import { defineStrings } from '../text/strings.ts'

export const noticeStrings = defineStrings('notice', {
  en: {
    failed: "Sorry, I couldn't answer that. Please try again in a moment.",
    empty: 'Sorry, I came up with nothing to say. Please try asking another way.',
    limit: 'Sorry, that took more steps than I may use. Please ask for a smaller part of it.',
    timeout: 'Sorry, that took too long, so I stopped.',
    expired: 'Sorry, I was away when you asked this. Please ask again if you still need it.',
    crashed: 'Sorry, I restarted several times while working on this, so I have set it aside.',
    busy: 'I have too many questions waiting. Please ask again in a moment.',
    long: 'That message is too long for me. Please keep it within 8,000 characters.',
    rate: "That's a little fast for me. Please give me a minute.",
    loop: 'This looks like an automatic exchange, so I will stop here. Ask me again after a minute of quiet.',
    notOpened: "I'm not switched on in this group ({group}). One of my superusers can say {prefix}ai on here.",
    notAllowed: "I'm not switched on in this group. My operator can add {group} to ALLOWED_GROUPS.",
  },
  'zh-CN': {
    failed: '抱歉，这条没能回答，请稍后再试。',
    empty: '抱歉，我没想出该怎么回答，请换个问法试试。',
    limit: '抱歉，这件事需要的步骤超出了上限，请拆小一点再问。',
    timeout: '抱歉，处理时间太长，我先停下了。',
    expired: '抱歉，你问这条的时候我不在线。如果还需要，请再问一次。',
    crashed: '抱歉，处理这条消息时我重启了好几次，只好先搁置了。',
    busy: '排队的问题太多了，请稍后再问。',
    long: '这条消息太长了，请控制在 8000 字以内。',
    rate: '问得有点快，请等一分钟再来。',
    loop: '看起来像是在自动互相回复，我先停下了。安静一分钟后可以再问我。',
    notOpened: '我还没有在本群（{group}）启用。超级用户可以在这里发送 {prefix}ai on。',
    notAllowed: '我还没有在本群启用。运营者可以把 {group} 加入 ALLOWED_GROUPS。',
  },
})

export type Notice = keyof typeof noticeStrings.en

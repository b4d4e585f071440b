"""An agent built on the OpenHands SDK: `python openhands_program.py MODEL_URL TASK [callback|no-files]`."""

import sys
from pathlib import Path

from openhands.sdk import LLM, Agent, Conversation, Tool
from openhands.sdk.conversation import ConversationState, get_agent_final_response
from openhands.sdk.event import ObservationEvent
from openhands.sdk.hooks import HookConfig
from openhands.tools.file_editor import FileEditorTool
from openhands.tools.terminal import TerminalTool

sys.path.append(str(Path(__file__).parents[2]))
from monitor.client import Session


def pass_on_nudges(event):
    if isinstance(event, ObservationEvent) and event.tool_name != "finish":
        waiting = ConversationState.get_unmatched_actions(conversation.state.events)
        for nudge in [] if waiting else Session(str(conversation.id)).nudges():
            conversation.send_message(nudge.text)


model_url, task, *options = sys.argv[1:]
tools = [Tool(name=TerminalTool.name, params={"terminal_type": "subprocess"}), Tool(name=FileEditorTool.name)]
conversation = Conversation(
    Agent(llm=LLM(model="openai/scripted", base_url=f"{model_url}/v1", api_key="dummy"), tools=tools),
    workspace=Path.cwd(),
    persistence_dir=None if "no-files" in options else Path.home() / ".openhands/conversations",
    callbacks=[pass_on_nudges] if "callback" in options else [],
    hook_config=HookConfig.load(),
    delete_on_close=False,
    visualizer=None,
)
conversation.send_message(task)
conversation.run()
print(get_agent_final_response(conversation.state.events))
conversation.close()
